FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv==0.14.0
ENV UV_PROJECT_ENVIRONMENT=/opt/voicescreen UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /src
# Dependencies first, so that a change to the source does not install them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --extra audio --no-install-project
COPY README.md ./
COPY service service
COPY training training
COPY models models
RUN uv sync --frozen --no-dev --extra audio --no-editable
# The image holds the segmentation model, so that it needs no network when it runs.
RUN mkdir /opt/voicescreen/segmentation && /opt/voicescreen/bin/python -c \
    "from voicescreen.audio.segmentation import model_bytes; open('/opt/voicescreen/segmentation/model.onnx', 'wb').write(model_bytes())"

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --no-create-home --home-dir /tmp voicescreen
COPY --from=build /opt/voicescreen /opt/voicescreen
# /tmp is the one folder that must be writable: shap and matplotlib keep caches there.
ENV PATH=/opt/voicescreen/bin:$PATH \
    VOICESCREEN_HOST=0.0.0.0 \
    VOICESCREEN_PORT=8000 \
    VOICESCREEN_SEGMENTATION=/opt/voicescreen/segmentation \
    MPLCONFIGDIR=/tmp/matplotlib \
    NUMBA_CACHE_DIR=/tmp/numba
USER 10001
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=10s \
    CMD ["python", "-c", "import http.client, os; p = os.environ['VOICESCREEN_PORT']; c = http.client.HTTPConnection('127.0.0.1', int(p) if p.isdecimal() else 8000); c.request('GET', '/health'); assert c.getresponse().status == 200"]
CMD ["voicescreen", "serve"]
