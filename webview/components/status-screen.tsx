import { formatShare } from '../../src/core/text/numbers';
import type { Status } from '../../src/protocol';
import { act, setup } from '../host';
import { t, words } from '../language';
import { Button, Icon } from './controls';

function Loading({ share }: { share: number | null }) {
  return (
    <main class="status-screen">
      <h1>{t('Reading {name}…', { name: setup.title })}</h1>
      <div
        class={share === null ? 'progress endless' : 'progress'}
        role="progressbar"
        aria-label={t('Progress')}
        aria-valuenow={share === null ? undefined : Math.round(share * 100)}
        style={{ '--share': String(share ?? 0) }}
      />
      <p class="muted">{share === null ? '\u00a0' : share < 1 ? formatShare(share) : t('Rebuilding the requests…')}</p>
      <div class="actions">
        <Button onClick={() => act('cancel')}>{t('Cancel')}</Button>
      </div>
    </main>
  );
}

/** The whole page while there is nothing to show: it says why, and what to do next. */
export function StatusScreen({
  status,
  onRetry,
}: {
  status: Exclude<Status, { state: 'ready' }>;
  onRetry?: () => void;
}) {
  if (status.state === 'loading') return <Loading share={status.share} />;
  const failed = status.state === 'failed';
  const name = setup.title;
  return (
    <main class="status-screen">
      <h1>
        <Icon name={failed ? 'warning' : 'circle-slash'} />
        {failed ? t('Cannot show {name}', { name }) : t('Reading {name} was cancelled', { name })}
      </h1>
      {failed && (
        <p class="message" role="alert">
          {words(status.message)}
        </p>
      )}
      <div class="actions">
        <Button primary onClick={onRetry ?? (() => act('reload'))}>
          {t('Try again')}
        </Button>
        <Button onClick={() => act('openFiles')}>{t('Open trace files…')}</Button>
        <Button onClick={() => act('openSample')}>{t('Open a sample…')}</Button>
        {setup.isOneFile && <Button onClick={() => act('openAsText')}>{t('Open as text')}</Button>}
        {failed && <Button onClick={() => act('showLog')}>{t('Show the log')}</Button>}
      </div>
    </main>
  );
}
