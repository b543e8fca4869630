# shellcheck shell=bash
# Source this with a script's arguments. It puts the program under test on PATH as basisfit, and
# enters an empty folder that is removed on exit.

# shellcheck source-path=SCRIPTDIR source=../../scripts/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib.sh"

if (($# != 1)) || [[ ! -f $1 || ! -x $1 ]]; then
  say "Usage: $0 PATH-TO-BASISFIT"
  exit 2
fi
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
mkdir "$WORK/bin"
ln -s "$(readlink -f "$1")" "$WORK/bin/basisfit"
export PATH=$WORK/bin:$PATH
cd "$WORK" || exit

fail() {
  [[ ! -s log ]] || tail -n 60 log >&2
  say "FAILED: $*"
  exit 1
}

# succeeds COMMAND... and fails COMMAND... leave its output in the file log.
succeeds() {
  "$@" >log 2>&1 || fail "status $? from: $*"
}

fails() {
  if "$@" >log 2>&1; then fail "no error from: $*"; fi
}

log_has() {
  grep -qE -- "$1" log || fail "the output lacks: $1"
}

# sales ROWS
# Prints a table sorted by time. Only its last third has the region "west", and every 500th row
# lacks its size.
sales() {
  awk -v rows="$1" 'BEGIN {
    srand(1)
    split("east north west", regions)
    print "time,size,region,price"
    for (i = 1; i <= rows; i++) {
      t = i / rows
      size = 50 + 100 * rand()
      region = 1 + i % (3 * i > 2 * rows ? 3 : 2)
      printf "%d,%s,%s,%.4f\n", 1.7e9 + 3e7 * t, i % 500 ? sprintf("%.2f", size) : "",
        regions[region], 40 * t * t + 3 * size + 20 * region + 30 * rand()
    }
  }'
}

# cut_up FILE ROWS FOLDER
# Cuts a table into files of so many rows, each with the header.
cut_up() {
  mkdir "$3"
  awk -v rows="$2" -v folder="$3" '
    NR == 1 { header = $0; next }
    (NR - 2) % rows == 0 {
      close(file)
      file = sprintf("%s/%04d.csv", folder, ++files)
      print header >file
    }
    { print >file }' "$1"
}

# agree TABLE TABLE
# Requires the same text, and the same numbers to 9 digits. Optimality is itself a rounding error.
agree() {
  awk -F, '
    function abs(x) { return x < 0 ? -x : x }
    function differ(a, b) {
      if (a !~ /^-?[0-9]/ || b !~ /^-?[0-9]/) return a "" != b ""
      return abs(a - b) > 1e-9 * abs(a)
    }
    FILENAME == ARGV[1] { expected[++lines] = $0; next }
    {
      bad = split(expected[++seen], cells) != NF
      for (i = 1; i <= NF; i++) bad += differ(cells[i], $i)
      if (bad && !/(^|,)optimality,/) {
        print "expected " expected[seen] "\n     got " $0
        faults++
      }
    }
    END { exit faults || lines < 2 || seen != lines }' "$1" "$2" >&2 || fail "$2 differs from $1"
}

# same_fit SUMMARY FIT-ARGUMENT...
# Requires the summary to give the weights and the statistics of a fit from rows.
same_fit() {
  succeeds basisfit fit "${@:2}" --save-weights rows.weights --save-stats rows.stats
  succeeds basisfit fit "$1" --save-weights "$1.weights" --save-stats "$1.stats"
  agree rows.weights "$1.weights"
  agree rows.stats "$1.stats"
}
