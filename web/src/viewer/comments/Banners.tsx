import { Link } from 'wouter';
import { safeLink } from '../../shared/links';
import { api } from '../backend/api';
import { Cover } from '../shell/Cover';
import css from './Banners.module.css';

/**
 * Shows a scene's banners in a row that can be swiped. Nothing is shown while they load, or if they
 * fail.
 */
export function Banners({ scene }: { scene: string }) {
  const params = { path: { scene } };
  const banners = api.useQuery('get', '/v1/banners/{scene}', { params }, { staleTime: 60_000 });
  if (!banners.data?.items.length) return null;

  return (
    <div className={css.banners}>
      {banners.data.items.map(({ id, imageUrl, title, link }) => {
        const target = safeLink(link);
        const content = <Cover id={id} url={imageUrl} alt={title} />;
        if (!target) return <div key={id}>{content}</div>;
        return target.internal ? (
          <Link key={id} href={target.href}>
            {content}
          </Link>
        ) : (
          <a key={id} href={target.href} target="_blank" rel="noopener noreferrer">
            {content}
          </a>
        );
      })}
    </div>
  );
}
