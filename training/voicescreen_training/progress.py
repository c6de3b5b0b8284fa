from voicescreen.parallel import run_parallel

__all__ = ["run_parallel"]
