interface ImportMetaEnv {
  /** The API's URL, when the pages are served from another origin. */
  readonly VITE_API_URL?: string;
}
