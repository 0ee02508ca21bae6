# shellcheck shell=bash
packages=(ffmpeg)
counted='libx264'

run() {
  local ffmpeg=(ffmpeg -nostdin -loglevel error)
  "${ffmpeg[@]}" -f lavfi -i testsrc2=duration=2:size=640x360 -f lavfi -i sine=duration=2 \
    -c:v libx264 -threads 3 -c:a aac -fflags +bitexact clip.mkv
  cksum clip.mkv
  "${ffmpeg[@]}" -threads 3 -i clip.mkv -vf scale=320:180,format=rgb24 -f framemd5 -
}
