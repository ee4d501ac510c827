/** The flag that gives an option its value. */
export const flagOf = (option: string) => `--${option.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
