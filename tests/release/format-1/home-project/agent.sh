# A scripted agent: it shows wiring, never a gain. MISHAPS says what goes wrong in this launch.
cat > /dev/null
echo '{"usd": 0.01}' > "$HARNESS2_USAGE_FILE"
call="$HARNESS2_TASK $HARNESS2_MODE/$HARNESS2_LABEL $HARNESS2_ROLE"
echo "$call" >> "$CALLS"

case "$MISHAPS $call" in
  "failures fruit/apples parallel/dom1 proposer") echo "The model is down." >&2; exit 1 ;;
  "failures fruit/apples parallel/agg2 solver") echo "I gave up."; exit ;;
  "failures fruit/apples sequential/c"*" solver") exit ;;
  "failures fruit/pears parallel/dom2 proposer") echo "The model is down." >&2; exit 1 ;;
  "failures nuts/pecans base/"*) echo "The model is down." >&2; exit 1 ;;
  "failures fruit/pears parallel/agg2 composer") echo "The key has expired." >&2; exit 77 ;;
  "unsure fruit/apples judge/criterion1 judge") grep -q checked context/output.md || { echo "Hard to say."; exit; } ;;
  "unsure nuts/walnuts judge/criterion2 judge") echo hanging >> "$CALLS"; exec sleep 60 ;;
esac

case $HARNESS2_ROLE in
  solver)
    if grep -q Check harness/system.md; then echo "3, checked by $HARNESS2_LABEL"; else echo 3; fi > output/answer.txt
    echo "Wrote the sum." ;;
  selector) echo "<why>It shows its check.</why><choice>A</choice>" ;;
  reflector) echo "<cue>A sum</cue><lesson>Add twice.</lesson><evidence>Both sums agreed.</evidence>" ;;
  judge)
    if grep -q checked context/output.md; then verdict=pass; else verdict=fail; fi
    echo "<reason>I looked for the check.</reason><verdict>$verdict</verdict>" ;;
  *)
    # The stray file gets both the edit and its repair rejected.
    case "$call" in "fruit/"*"/inv1 proposer") echo "off the surface" > context/harness/stray.txt ;; esac
    echo "Check the sum, as $HARNESS2_LABEL says after $(ls context/library 2>/dev/null | wc -l)." >> context/harness/system.md
    echo "<notes>Added a check.</notes>" ;;
esac
