import sys

from tools.clean import clean

if sys.argv[1:] != ["clean"]:
    sys.exit("Build with: pip install -e . -v --no-build-isolation")
clean()
