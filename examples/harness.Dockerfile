# An image for a lab's `agent.image`: the sandbox's packages, and a coding agent from npm.
#   docker build -f examples/harness.Dockerfile --build-arg HARNESS=@openai/codex@0.177.3 -t with-codex examples
ARG BASE=localhost/collegium:dev
FROM $BASE
# Or @openai/codex, or opencode-ai. tests/harnesses/package.json has the versions that are tested.
ARG HARNESS=@anthropic-ai/claude-code@2.1.358
USER root
RUN apt-get update && apt-get install -y --no-install-recommends nodejs npm ripgrep \
    && npm install --global "$HARNESS" && npm cache clean --force && rm -r /var/lib/apt/lists/*
USER 65532:65532
