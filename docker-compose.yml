services:
  voicescreen:
    build: .
    image: voicescreen
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      # Passed on only where they are set.
      - VOICESCREEN_API_KEY
      - VOICESCREEN_CORS_ORIGINS
      - VOICESCREEN_WORKERS
    read_only: true
    tmpfs:
      - /tmp:size=64m
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    stop_grace_period: 70s # a heavy job may take 60
    restart: unless-stopped
