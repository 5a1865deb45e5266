# For machines that cannot confine student code themselves. See docs/security.md.
FROM python:3.12-slim-bookworm
RUN apt-get update \
    && apt-get install -y --no-install-recommends libarchive13 libseccomp2 \
    && rm -rf /var/lib/apt/lists/*
COPY . /opt/course
RUN pip install --no-cache-dir --editable /opt/course
# The private seed must outlive the container.
RUN ln -s /data/.private /opt/course/.private
WORKDIR /data
ENTRYPOINT ["grader"]
