#!/bin/sh
# Fuzzes all targets side by side: sh .fuzz/run.sh SECONDS
# Needs `cargo install cargo-fuzz --locked`. Logs go to .fuzz/logs/, and each input that fails to .fuzz/artifacts/.
set -eu
cd "${0%/*}"

# lusproof has no unsafe code, so it needs no sanitizer, and with none the stable compiler will do.
options='--fuzz-dir . --dev --sanitizer none --codegen-units 16'
cargo fuzz build $options

# The stack that lusproof gives its threads.
ulimit -s 524288
mkdir -p logs
jobs=
for target in parse elaborate csv; do
    [ $target = csv ] && extension=csv || extension=lus
    mkdir -p corpus/$target
    find ../examples ../tests seeds -name "*.$extension" -exec cp {} corpus/$target \;
    cargo fuzz run $options $target -- -max_total_time="$1" -max_len=4096 -timeout=60 -rss_limit_mb=4096 \
        -print_final_stats=1 >logs/$target 2>&1 &
    jobs="$jobs $!"
done

status=0
for job in $jobs; do
    wait "$job" || status=1
done
grep -E '^(Done|SUMMARY)' logs/*
exit $status
