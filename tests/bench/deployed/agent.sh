# An agent with no model. Every role fails outside the sandbox, and the solver uses the image's toolkit and programs.
set -e
cat > "$TMPDIR/prompt"
echo '{"usd": 0}' > "$HARNESS2_USAGE_FILE"
fail() { echo "$1" >&2; exit 1; }
[ "$ANTHROPIC_API_KEY" = made-up ] || fail "the worker did not get the key"
[ "$(cat /proc/1/comm)" = sh ] || fail "the container's processes are visible"
[ "$(grep -c : /proc/net/dev)" = 1 ] || fail "the container's network is visible"
for folder in /access /judge-access /secret /credentials /data; do [ ! -e $folder ] || fail "$folder is visible"; done
case $HARNESS2_ROLE in
  solver)
    python3 -c 'import docx; d = docx.Document(); d.add_paragraph(f"Total {sum(map(int, open("input/numbers.txt")))}"); d.save("sum.docx")'
    soffice --headless --convert-to pdf sum.docx
    pdftotext sum.pdf output/sum.txt
    ;;
  proposer | composer) echo "Check it, $HARNESS2_LABEL." >> context/harness/system.md; echo "<notes>Added a check.</notes>" ;;
  selector) echo "<why>It comes first.</why><choice>A</choice>" ;;
  reflector) echo NO_ENTRY ;;
  judge) grep -q "Total 3" "$TMPDIR/prompt"; echo "<reason>It is there.</reason><verdict>pass</verdict>" ;;
esac
