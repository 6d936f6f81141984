# Sourced from the project's root. Sets up .venv from the lock file, unless it is up to date, and activates it.
if ! cat requirements.lock pyproject.toml | cmp -s - .venv/installed; then
    echo "Setting up .venv; this takes a minute or two, once." >&2
    python3 -m venv .venv
    .venv/bin/pip install --quiet --disable-pip-version-check uv >&2
    .venv/bin/uv pip install --quiet --python .venv/bin/python -r requirements.lock >&2
    .venv/bin/uv pip install --quiet --python .venv/bin/python --no-deps --no-build-isolation --editable . >&2
    .venv/bin/python -m compileall -q satzilla solvers features hydra
    cat requirements.lock pyproject.toml > .venv/installed
fi
export PATH="$PWD/.venv/bin:$PATH"
