# Each program must fail with the errors that its own CHECK lines give.
set -eu
for program in "$@"; do
  not hec compile "$program" --emit=poly 2>"$program.errors"
  FileCheck "$program" --input-file="$program.errors"
done
