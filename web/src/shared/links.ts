/**
 * Checks a link that came as data. Returns a path for this site's pages, a full URL for another
 * site's, and `undefined` for any scheme but http and https.
 */
export function safeLink(link: string | null | undefined) {
  if (!link || !/^(\/|https?:\/\/)/i.test(link) || !URL.canParse(link, location.origin)) return;
  const url = new URL(link, location.origin);
  // A path that starts with two slashes would be read as another host.
  const internal = url.origin === location.origin && !url.pathname.startsWith('//');
  return { internal, href: internal ? url.pathname + url.search + url.hash : url.href };
}
