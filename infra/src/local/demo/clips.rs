//! Draws the demo's clips with ffmpeg. They then go through upload, review and transcoding like any
//! other video.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;
use indicatif::ProgressBar;
use tokio::process::Command;

use crate::api_client::{ApiClient, upload::upload_file};

const COLOURS: [(&str, &str); 4] = [
    ("0xff5e62", "0x2b1055"),
    ("0x00c9a7", "0x051937"),
    ("0xffc75f", "0xa8325e"),
    ("0x4d8cff", "0x120638"),
];

/// Draws and uploads the clips, and returns the ids of the uploads.
pub async fn upload(api: &ApiClient) -> Result<Vec<String>> {
    let folder = tempfile::tempdir()?;
    let clips = COLOURS.iter().enumerate().map(|(number, colours)| {
        let path = folder.path().join(format!("{number}.mp4"));
        async move {
            draw(&path, *colours, number).await?;
            upload_file(api, &path, &ProgressBar::hidden()).await
        }
    });
    try_join_all(clips).await
}

/// Draws a light that drifts over a gradient. The clip is small and short, because it is transcoded
/// again for each video that uses it.
async fn draw(path: &Path, (light, dark): (&str, &str), number: usize) -> Result<()> {
    let picture = format!(
        "gradients=s=270x480:r=15:d=4:c0={light}:c1={dark}:x0=0:y0=0:x1=269:y1=479:speed=0.02,\
         vignette=a=PI/3:x0='w/2+w/3*sin(PI*t/2+{number})':y0='h/2+h/4*cos(PI*t/2)':eval=frame:dither=0"
    );
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-v", "error", "-nostdin"]);
    ffmpeg.args(["-f", "lavfi", "-i", &picture]);
    ffmpeg.args(["-pix_fmt", "yuv420p", "-preset", "ultrafast"]);
    let output = ffmpeg.arg(path).output().await.context("cannot run ffmpeg")?;
    ensure!(output.status.success(), "ffmpeg failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}
