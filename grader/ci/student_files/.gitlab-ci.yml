# Runs the public cases. A merge request shows each failure with its hint, and links to the plots.
check:
  image: python:3.12-slim
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  timeout: 20m
  script:
    - python check.py ci check
  artifacts:
    when: always
    expose_as: Plots and details
    expire_in: 2 weeks
    paths: [build/check/feedback.html]
    reports:
      junit: build/check/junit.xml
