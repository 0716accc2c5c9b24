# The first release's code on today's libraries, which takes seconds to build where its own image takes minutes.
ARG IMAGE
FROM $IMAGE
USER root
COPY . /source
RUN pip install --no-cache-dir --no-deps --force-reinstall /source && rm -r /source
USER 65532:65532
