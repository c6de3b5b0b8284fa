from voicescreen_training.commands import app

if __name__ == "__main__":
    app(prog_name="voicescreen-train")
