# `sh rollout.sh FOLDER [TASK]` is the agent of all three tools. It leaves a file, and replies with what that holds.
task=${2:-${HARNESS2_TASK#*/}}
echo "done $task" > "$1/$task.txt" && cat "$1/$task.txt"
