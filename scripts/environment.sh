# Sourced by the scripts beside it: enter the repository and its virtual environment, and install
# specfix there with the requirements file given as $1.
cd "$(dirname "${BASH_SOURCE[0]}")/.."

if [ ! -d .venv ]; then
    for python in "${PYTHON:-python3}" python python3.14 python3.13 python3.12 python3.11; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$python" -m venv .venv || { rm -rf .venv; exit 2; }
            break
        fi
    done
    [ -d .venv ] || { echo "specfix needs Python 3.11 or later. Name one in PYTHON." >&2; exit 2; }
fi
PATH=$PWD/.venv/bin:$PWD/.venv/Scripts:$PATH

installed=.venv/installed-$1
if ! cat pyproject.toml requirements*.txt | cmp -s - "$installed"; then
    echo "Installing $1 into .venv" >&2
    python -m pip install --quiet --disable-pip-version-check --requirement "$1" --editable . >&2
    cat pyproject.toml requirements*.txt >"$installed"
fi
