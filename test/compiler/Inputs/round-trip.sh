# usage: round-trip.sh SCRATCH_FILE ARGUMENTS_OF_HEC_COMPILE...
set -euo pipefail
for stage in poly rns kernel loops; do
  hec compile "${@:2}" --emit=$stage >"$1"
  grep -q func.func "$1"
  hec-opt "$1" | diff --ignore-blank-lines "$1" -
done
