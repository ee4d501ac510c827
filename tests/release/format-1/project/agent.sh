# A scripted agent: it shows wiring, never a gain. MISHAPS says what goes wrong in this launch.
cat > /dev/null
echo '{"usd": 0.01}' > "$HARNESS2_USAGE_FILE"
call="$HARNESS2_TASK $HARNESS2_MODE/$HARNESS2_LABEL $HARNESS2_ROLE"

case "$MISHAPS $call" in
  "failures fruit/pears parallel/dom1 proposer") echo "The model is down." >&2; exit 1 ;;
  "failures fruit/pears sequential/"*" selector") echo "I cannot decide."; exit ;;
  "hang "*) exec sleep 60 ;;
esac

case $HARNESS2_ROLE in
  solver)
    if grep -q Check harness/system.md; then echo "3, checked by $HARNESS2_LABEL"; else echo 3; fi > output/answer.txt
    echo "Wrote the sum." ;;
  selector) echo "<why>It shows its check.</why><choice>B</choice>" ;;
  reflector) echo "<cue>A sum</cue><lesson>Add twice.</lesson><evidence>Both sums agreed.</evidence>" ;;
  judge)
    if grep -q checked context/output.md; then verdict=pass; else verdict=fail; fi
    echo "<reason>I looked for the check.</reason><verdict>$verdict</verdict>" ;;
  *)
    # The stray file gets the first edit rejected. The repair starts from that edit's other files.
    if [ "$call" = "fruit/apples parallel/inv1 proposer" ] && ! grep -q "as inv1" context/harness/system.md; then
      echo "off the surface" > context/harness/stray.txt
    fi
    echo "Check the sum, as $HARNESS2_LABEL says." >> context/harness/system.md
    echo "<notes>Added a check.</notes>" ;;
esac
