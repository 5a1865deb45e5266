# Each target is a short way to call check.py, which sets up when it needs to.
PYTHON ?= python3

.PHONY: help setup check watch list hint notebook pack update

help: ## show this list
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "  make %-8s %s\n", $$1, $$2}' Makefile

setup: ## build .venv, with the grader command in it
	@$(PYTHON) check.py setup

check: ## run the public cases (one chapter or assignment: make check CH=02)
	@$(PYTHON) check.py check $(CH)

watch: ## check again whenever you save
	@$(PYTHON) check.py watch $(CH)

list: ## show exercises, points and progress
	@$(PYTHON) check.py list $(CH)

hint: ## show the next hint for an exercise, make hint CH=NAME
	@$(PYTHON) check.py hint $(or $(CH),$(error Name the exercise: make hint CH=NAME))

notebook: ## write a starter notebook, make notebook CH=hw2
	@$(PYTHON) check.py notebook $(or $(CH),$(error Name the chapter or assignment: make notebook CH=hw2))

pack: ## write the zip to hand in, make pack CH=hw2 ID=2023001
	@$(PYTHON) check.py pack $(CH) --student "$(or $(ID),$(error Give your student id: make pack ID=2023001))"

update: ## take in a new release, make update FROM=release.zip
	@$(PYTHON) check.py update "$(or $(FROM),$(error Name the release: make update FROM=release.zip))"
