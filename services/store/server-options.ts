/** How to sign in to a server that is not the home's own. */
export interface SignIn {
  credentialsFile?: string;
  user?: string;
  password?: string;
  token?: string;
  caFile?: string;
  certFile?: string;
  keyFile?: string;
}

/** Where the home's own server listens for other machines. */
export interface Listen {
  address: string;
  certFile?: string;
  keyFile?: string;
  /** Who signed `certFile`. */
  caFile?: string;
}
