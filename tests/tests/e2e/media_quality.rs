//! Tests what ffmpeg makes of awkward files.

use matinee_tests::{
    App,
    media::{addresses_in, download, encode, fetch, ffmpeg},
    text_of,
};
use serde_json::json;

/// Publishes a file, and returns the URL of its master playlist.
async fn publish(app: &App, id: &str, file: &[u8]) -> String {
    app.release("videos", id, json!({"uploadId": app.upload(file).await})).await;
    text_of(&app.anonymous.play(id).await.ok()["url"])
}

/// Returns the first frame at the URL as grey levels, row by row.
async fn grey_levels(app: &App, url: &str, options: &str) -> Vec<u8> {
    let path = app.file("frame.raw");
    let output = format!("-frames:v 1 -pix_fmt gray -f rawvideo -y {}", path.display());
    ffmpeg("ffmpeg", &format!("-i {url} {options} {output}")).await;
    std::fs::read(path).unwrap()
}

#[tokio::test]
async fn the_last_frame_is_held_until_the_sound_ends() {
    let app = App::start().await;
    let sound = "-f lavfi -i sine=d=6:r=8000";
    let short = encode(&format!("-f lavfi -i color=white:s=64x64:r=10:d=1 {sound}"), "mp4").await;
    let still =
        encode(&format!("-f lavfi -i color=white:s=64x64:r=25:d=0.04 {sound}"), "mkv").await;
    for (id, file) in [("short", short), ("still", still)] {
        let url = publish(&app, id, &file).await;
        let duration_ms = app.video(id).await["durationMs"].as_u64().unwrap();
        assert!(duration_ms.abs_diff(6_000) < 200, "{id}: {duration_ms}");
        assert!(grey_levels(&app, &url, "-ss 5").await.iter().all(|level| *level > 200));
    }
}

#[tokio::test]
async fn an_interlaced_picture_is_not_combed_and_the_default_sound_is_used() {
    let app = App::start().await;
    // The fields alternate between black and white, so a combed frame is striped.
    let fields = "color=black:s=64x64:r=20:d=1,geq=lum=255*mod(N\\,2):cb=128:cr=128,tinterlace=interleave_top,setfield=tff";
    let sounds = "-f lavfi -i anullsrc=r=8000:d=1 -f lavfi -i sine=d=1:r=8000";
    let options =
        "-map 0 -map 1 -map 2 -disposition:a:0 0 -disposition:a:1 default -flags +ildct+ilme -qp 1";
    let url = publish(
        &app,
        "v",
        &encode(&format!("-f lavfi -i {fields} {sounds} {options}"), "mp4").await,
    )
    .await;
    let frame = grey_levels(&app, &url, "").await;
    assert!(frame[32 * 64].abs_diff(frame[33 * 64]) < 30, "{:?}", &frame[32 * 64..34 * 64]);

    let path = app.file("sound.raw");
    ffmpeg("ffmpeg", &format!("-i {url} -f s8 {}", path.display())).await;
    assert!(std::fs::read(path).unwrap().iter().any(|sample| sample.cast_signed() > 5));
}

#[tokio::test]
async fn a_clip_that_opens_on_black_has_a_cover_with_a_picture() {
    let app = App::start().await;
    let file =
        encode("-f lavfi -i testsrc=s=64x64:r=30:d=3,drawbox=t=fill:enable=lt(t\\,2)", "mp4").await;
    publish(&app, "v", &file).await;
    let cover = grey_levels(&app, &text_of(&app.video("v").await["coverUrl"]), "").await;
    assert!(cover.iter().filter(|level| **level > 100).count() > 1_000);
}

#[tokio::test]
async fn a_master_playlist_states_the_measured_bitrates_and_the_codecs() {
    let app = App::start().await;
    let noisy = "color=gray:s=128x128:r=10:d=6,noise=alls=100:allf=t:enable=lt(t\\,2)";
    let file = encode(&format!("-f lavfi -i {noisy} -f lavfi -i sine=d=6:r=8000"), "mp4").await;
    let url = publish(&app, "v", &file).await;
    let segments = addresses_in(&addresses_in(&url).await[0]).await;
    let mut bitrates = Vec::new();
    for segment in &segments {
        bitrates.push(download(segment).await.len() * 8 / 2);
    }
    assert_eq!(bitrates.len(), 3);
    let peak = bitrates.iter().max().unwrap();
    let average = bitrates.iter().sum::<usize>().div_ceil(3);

    let entries = "-of csv=p=0 -select_streams v -show_entries stream=profile,level";
    let probed = ffmpeg("ffprobe", &format!("{entries} {}", segments[0])).await;
    let level: u8 = probed.lines().next().unwrap().strip_prefix("High,").unwrap().parse().unwrap();
    let master = text_of(&fetch(&url).await.ok());
    for attribute in [
        format!(":BANDWIDTH={peak},"),
        format!("AVERAGE-BANDWIDTH={average},"),
        format!(r#"CODECS="avc1.6400{level:02x},mp4a.40.2""#),
    ] {
        assert!(master.contains(&attribute), "{attribute} is not in {master}");
    }
}
