//! A mock of MediaConvert. Its jobs end when the simulation says so, and their one segment is a copy of
//! their input, so a player can tell which file it got.

use std::{cell::RefCell, collections::BTreeMap, time::Duration};

use matinee_base::{Handle, unique_id};
use matinee_store::{
    Read, Write,
    files::{Files, folder},
};
use matinee_tests::{App, Mock, text_of};
use serde_json::{Value, json};

use super::model::File;

const TIMEOUT: Duration = Duration::from_secs(30);
const CANNOT_OPEN_INPUT: u64 = 1010;
const UNSUPPORTED_CODEC: u64 = 1030;
const INTERNAL_ERROR: u64 = 1999;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobEnd {
    Reported,
    ReportedTwice,
    /// The job writes its files, and its event is lost.
    Unreported,
    /// The job writes its files, and then fails for a reason of its own.
    Broken,
}

pub struct Transcoder {
    mock: Mock,
    running: RefCell<Vec<Value>>,
    /// The folders that jobs wrote in `media`, with the file that each was made from.
    pub outputs: RefCell<BTreeMap<String, File>>,
}

impl Transcoder {
    pub async fn start() -> Self {
        let mock = Mock::start().await;
        let picture = json!({"width": 270, "height": 480});
        let tracks = json!([{"trackType": "video", "videoProperties": picture}]);
        let container = json!({"format": "mp4", "duration": 1.0, "tracks": tracks});
        mock.answer(200, json!({"probeResults": [{"container": container}]}));
        Self { mock, running: RefCell::default(), outputs: RefCell::default() }
    }

    pub fn url(&self) -> &str {
        &self.mock.url
    }

    /// Removes and returns the jobs that have started and not ended.
    pub fn take_jobs(&self) -> Vec<Value> {
        let mut jobs = self.running.take();
        for request in self.mock.take() {
            if request.uri.path().ends_with("/jobs") {
                jobs.push(serde_json::from_str(&request.body).unwrap());
            }
        }
        jobs
    }

    pub fn keep_running(&self, job: Value) {
        self.running.borrow_mut().push(job);
    }

    /// Ends jobs, and delivers their events.
    pub async fn finish(&self, app: &App, jobs: Vec<(Value, JobEnd)>) {
        let engines = app.engines();
        let uploads = Files::<folder::Uploads, Read>::open(&engines).unwrap();
        let media = Files::<folder::Media, Write>::open(&engines).unwrap();
        for (job, end) in jobs {
            let input = text_of(&job["settings"]["inputs"][0]["fileInput"]);
            let input = input.strip_prefix("s3://media/uploads/").unwrap();
            let content = uploads.read(input, TIMEOUT).await.unwrap();
            let error_code = match content.as_deref().and_then(File::parse) {
                None => Some(CANNOT_OPEN_INPUT),
                Some(file) if file.is_damaged => Some(UNSUPPORTED_CODEC),
                Some(file) => {
                    self.write_outputs(&media, &job, file).await;
                    (end == JobEnd::Broken).then_some(INTERNAL_ERROR)
                }
            };
            let deliveries = match end {
                JobEnd::Unreported => 0,
                JobEnd::Reported | JobEnd::Broken => 1,
                JobEnd::ReportedTwice => 2,
            };
            for _ in 0..deliveries {
                report(app, &job, error_code).await;
            }
        }
    }

    async fn write_outputs(&self, media: &Files<folder::Media, Write>, job: &Value, file: File) {
        let groups = &job["settings"]["outputGroups"];
        let hls = destination(&groups[0]["outputGroupSettings"]["hlsGroupSettings"]);
        let (folder, prefix) = hls.rsplit_once('/').unwrap();
        self.outputs.borrow_mut().insert(folder.to_owned(), file);

        let mut files = Vec::new();
        for output in groups[0]["outputs"].as_array().unwrap() {
            let name = format!("{prefix}{}", text_of(&output["nameModifier"]));
            let playlist =
                format!("#EXTM3U\n#EXTINF:{}.000,\n{name}_00001.ts\n#EXT-X-ENDLIST\n", file.number);
            files.push((format!("{folder}/{name}.m3u8"), playlist.into_bytes()));
            files.push((format!("{folder}/{name}_00001.ts"), file.content()));
        }
        let cover = destination(&groups[1]["outputGroupSettings"]["fileGroupSettings"]);
        files.push((format!("{cover}.0000000.jpg"), file.content()));
        for (key, content) in files {
            media.write(&key, content, TIMEOUT).await.unwrap();
        }
    }
}

fn destination(settings: &Value) -> String {
    text_of(&settings["destination"]).strip_prefix("s3://media/media/").unwrap().to_owned()
}

/// Delivers a job's last event, as the template's rule would.
async fn report(app: &App, job: &Value, error_code: Option<u64>) {
    let status = if error_code.is_some() { "ERROR" } else { "COMPLETE" };
    let detail =
        json!({"status": status, "errorCode": error_code, "userMetadata": job["userMetadata"]});
    let event = json!({"type": "TRANSCODER_REPORTED", "detail": detail});
    let message = json!({"format": 1, "id": unique_id(), "event": event});
    let sample = include_str!("../../../../events/transcode-finish.json");
    let mut batch: Value = serde_json::from_str(sample).unwrap();
    batch["Records"][0]["body"] = message.to_string().into();
    let lambda = app.stack.lambdas.get("transcode-finish").unwrap();
    let reply: Value = lambda.invoke(&batch).await.unwrap();
    assert_eq!(reply, json!({"batchItemFailures": []}));
}
