export function arm(score, changes = {}) {
  const ungraded = score === null ? "the judge failed" : null;
  return {
    score,
    allPass: null,
    ungraded,
    usd: 1,
    unpricedCalls: 0,
    fellBack: 0,
    selectionFallback: false,
    failedRollouts: 0,
    ...changes,
  };
}

/** Each row holds a task's arms, as scores or whole arms, and any of its other fields. */
export function gradebook(rows, changes = {}) {
  const tasks = rows.map(({ id, domain = "tax", position, stale = false, ...given }, index) => {
    const arms = Object.entries(given).map(([name, value]) => [name, value?.usd === undefined ? arm(value) : value]);
    const place = { id: id ?? `${domain}/${index}`, domain, position: position ?? index + 1 };
    return { ...place, stale, arms: Object.fromEntries(arms) };
  });
  return { run: "one", k: 2, judge: { usd: 0.5, unpricedCalls: 0 }, judges: ["a/judge"], tasks, ...changes };
}

/** Drops the last bits, in which two ways of adding may differ. */
export function rounded(value) {
  return JSON.parse(JSON.stringify(value, (_, each) => (typeof each === "number" ? Number(each.toFixed(9)) : each)));
}
