// Starts the system's Chromium, or the program that CHROMIUM names.
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

export function launchChromium() {
  const name = process.env.CHROMIUM ?? "chromium";
  return chromium.launch({
    executablePath: execFileSync("which", [name]).toString().trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
}
