import type { CSSProperties } from 'react';
import { randomId, type Schemas } from '../../shared/api';
import { safeLink } from '../../shared/links';
import { client, inBackground } from '../backend/api';

type Shop = Schemas['Shop'];

/** Reports what the viewer saw or did in the shop. The server looks up their variant. */
export function reportToExperiment(
  experimentId: string,
  seen: Pick<Schemas['CardEvent'], 'type' | 'productId'>[],
) {
  const events = seen.map((event) => ({ ...event, experimentId, eventId: randomId() }));
  inBackground(client.POST('/v1/experiment-events', { body: { events }, keepalive: true }));
}

/** Reads a string from `uiConfig`, which may be any JSON that staff wrote. */
function textAt(json: unknown, ...path: string[]) {
  const child = (node: unknown, key: string): unknown =>
    typeof node === 'object' && node !== null ? Reflect.get(node, key) : undefined;
  const value = path.reduce(child, json);
  return typeof value === 'string' ? value : undefined;
}

export function cardStyle({ uiConfig }: Shop): CSSProperties {
  const image = safeLink(textAt(uiConfig, 'backgroundImage'));
  return image ? { backgroundImage: `url(${JSON.stringify(image.href)})` } : {};
}

export function badgeStyle(
  { uiConfig }: Shop,
  badgeType: string | null | undefined,
): CSSProperties {
  const colour = (name: string) => textAt(uiConfig, 'badgeStyles', badgeType ?? '', name);
  return { backgroundColor: colour('backgroundColor'), color: colour('color') };
}
