# shellcheck shell=bash disable=SC2154
# What the two scaling scripts share. It needs common.sh.

figure() { awk -v name="$1" '$1 == name { print $2 }' "$2"; }

# sweep KIND [INPUT] [FLAG...]: runs on 1, 2, 4, ... and all of the job's ranks, and writes scaling.csv.
# Before each run, `set_flags RANKS` fills the array `flags`.
sweep() {
  local kind=$1 input=$inputs/benchmark.toml ranks status rate one_rank_rate counts=()
  shift
  if [[ $# -gt 0 && $1 != -* ]]; then
    input=$1
    shift
  fi
  folder=out/$kind-scaling-$SLURM_JOB_ID
  mkdir -p "$folder" || exit 3
  echo "ranks,cell_updates_per_second,efficiency,digest" >"$folder/scaling.csv"

  for ((ranks = 1; ranks < job_ranks; ranks *= 2)); do counts+=("$ranks"); done
  for ranks in "${counts[@]}" "$job_ranks"; do
    set_flags "$ranks"
    run_on "$ranks" "$input" --backend cuda --quiet --overwrite --set output.final=false "${flags[@]}" "$@" \
      --output "$folder/$ranks" >"$folder/$ranks.log"
    status=$?
    cat "$folder/$ranks.log"
    ((status == 0)) || exit "$status"
    rate=$(figure cell_updates_per_second "$folder/$ranks.log")
    : "${one_rank_rate:=$rate}"
    awk -v ranks="$ranks" -v rate="$rate" -v one="$one_rank_rate" -v digest="$(figure digest "$folder/$ranks.log")" \
      'BEGIN { printf "%d,%s,%.3f,%s\n", ranks, rate, rate / (ranks * one), digest }' >>"$folder/scaling.csv"
  done
  echo "$folder/scaling.csv:"
  cat "$folder/scaling.csv"
}
