FROM python:3.11-slim-bookworm AS requirements
COPY pyproject.toml .
# The layers below are rebuilt when this list changes, not on every edit of pyproject.toml.
RUN python -c "import tomllib; project = tomllib.load(open('pyproject.toml', 'rb'))['project']; \
    extras = project['optional-dependencies']; \
    print(*project['dependencies'], *extras['shared'], *extras['torch'], sep='\n')" \
    > /requirements.txt

FROM python:3.11-slim-bookworm AS wheel
COPY . /source
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheels /source

FROM python:3.11-slim-bookworm AS cpu
# Where PyTorch's CPU build comes from. Empty: wherever pip looks already.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --no-cache-dir ${TORCH_INDEX:+--extra-index-url "$TORCH_INDEX"} torch==2.13.0

COPY --from=requirements /requirements.txt /opt/collegium/requirements.txt
RUN pip install --no-cache-dir --requirement /opt/collegium/requirements.txt

# Apart from HF_HOME, which the archive points at its volume to download data sets.
ENV SENTENCE_TRANSFORMERS_HOME=/opt/models
# The archive embeds with the first. Tasks may load the second with sentence-transformers.
RUN hf download Xenova/all-MiniLM-L6-v2 tokenizer.json onnx/model.onnx --cache-dir "$SENTENCE_TRANSFORMERS_HOME" \
    && python -c "from sentence_transformers import SentenceTransformer as S; S('sentence-transformers/all-MiniLM-L6-v2')" \
    && chmod -R a+rX "$SENTENCE_TRANSFORMERS_HOME"

# Copied, not mounted: Buildah's cache does not see a change in a mounted stage, and would keep the old code.
COPY --from=wheel /wheels /opt/collegium/wheels
# The wheel holds the built-in tasks' evaluators, and a candidate must find no second copy of them.
RUN pip install --no-cache-dir --no-deps /opt/collegium/wheels/*.whl && rm -r /opt/collegium/wheels \
    && useradd --uid 65532 --user-group --create-home collegium

ENV HF_HUB_OFFLINE=1 PYTHONUNBUFFERED=1
USER 65532:65532
WORKDIR /home/collegium
ENTRYPOINT ["collegium"]
CMD ["--help"]

# For sandboxes with an NVIDIA GPU: `docker build --target cuda`. PyPI's PyTorch brings the CUDA libraries.
FROM cpu AS cuda
USER root
# torch.compile and Triton call a C++ compiler.
RUN apt-get update && apt-get install -y --no-install-recommends g++ && rm -r /var/lib/apt/lists/*
# Three equals signs, since two would take 2.13.0+cpu as well.
RUN pip install --no-cache-dir torch===2.13.0 && python -c "import torch; assert torch.version.cuda"
# GKE mounts the driver here, and leaves it to the image to look.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64 NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 65532:65532

FROM cpu
