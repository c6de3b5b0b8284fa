// Runs on the audio thread, and hands the microphone's samples to the page in blocks.

const BLOCK_SAMPLES = 2048;

class Capture extends AudioWorkletProcessor {
  block = new Float32Array(BLOCK_SAMPLES);
  filled = 0;
  hasHeard = false;

  process([[samples = []]]) {
    for (const sample of samples) {
      this.block[this.filled++] = sample;
      if (this.filled === BLOCK_SAMPLES) {
        this.port.postMessage(this.block);
        this.filled = 0;
      }
    }
    // Once the microphone is gone, the browser may free this node.
    this.hasHeard ||= samples.length > 0;
    return samples.length > 0 || !this.hasHeard;
  }
}

registerProcessor("capture", Capture);
