# Sourced from the project's root. Sets up .venv from the lock file, unless it is up to date, and activates it.

# A .venv that was moved or copied with the checkout would still run the code in the old place.
made_here() { grep -qsF -- "$(pwd -P)/.venv" .venv/pyvenv.cfg; }
up_to_date() { made_here && cat requirements.lock pyproject.toml | cmp -s - .venv/installed; }

up_to_date || {
    ! command -v flock > /dev/null || flock 9 # several commands may start at once
    if ! up_to_date; then
        python3 -c 'import sys; sys.exit(sys.version_info < (3, 11) and "satzilla needs Python 3.11 or later as python3.")'
        echo "Setting up .venv; this takes a minute or two, once."
        made_here || [ ! -e .venv/installed ] || rm -rf .venv
        python3 -m venv .venv
        .venv/bin/python -m pip install --quiet --disable-pip-version-check uv
        .venv/bin/uv pip install --quiet --python .venv/bin/python -r requirements.lock
        .venv/bin/uv pip install --quiet --python .venv/bin/python --no-deps --no-build-isolation --editable .
        .venv/bin/python -m compileall -q satzilla solvers features hydra
        cat requirements.lock pyproject.toml > .venv/installed
    fi
} 9< pyproject.toml >&2
export PATH="$PWD/.venv/bin:$PATH"
