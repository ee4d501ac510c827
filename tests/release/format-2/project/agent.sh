# A scripted agent: it shows wiring, never a gain. The solver is right when its harness tells it to check.
cat > /dev/null
echo '{"usd": 0.01}' > "$HARNESS2_USAGE_FILE"

case $HARNESS2_ROLE in
  solver)
    if grep -qs Check harness/system.md; then answer=checked; else answer=guessed; fi
    echo $answer ;;
  selector)
    if grep -q checked context/candidates/A.md; then choice=A; else choice=B; fi
    echo "<why>It shows its check.</why><choice>$choice</choice><refine>yes</refine>" ;;
  reflector) echo "<cue>A sum</cue><lesson>Add twice.</lesson><evidence>Both sums agreed.</evidence>" ;;
  judge)
    if grep -q checked context/output.md; then verdict=pass; else verdict=fail; fi
    echo "<reason>I looked for the check.</reason><verdict>$verdict</verdict>" ;;
  *)
    case $HARNESS2_LABEL in distil1*) rule="Be tidy." ;; *) rule="Check the sum." ;; esac
    echo "$rule" >> context/harness/system.md
    echo "<notes>- system.md: $rule Tasks: fruit/apples, fruit/pears</notes>" ;;
esac
