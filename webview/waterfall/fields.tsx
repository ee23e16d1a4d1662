import { useEffect, useState } from 'preact/hooks';
import { textOfError } from '../../src/core/text/message';
import { formatCount } from '../../src/core/text/numbers';
import type { RowRef } from '../../src/protocol';
import type { Capped, Field, FieldOwner } from '../../src/protocol/replies';
import { Icon, Link } from '../components/controls';
import { More, Note } from '../components/section';
import { ask } from '../host';
import { t, words } from '../language';

interface Place {
  readonly span: RowRef;
  readonly owner: FieldOwner;
}

/** The value is fetched by the click, and forgotten when it is hidden. */
function PrivateValue({ span, owner, field, position }: Place & { field: Field; position: number }) {
  const [shown, setShown] = useState<{ text: string; cut: boolean } | null>(null);
  useEffect(() => setShown(null), [field]);
  const reveal = () =>
    ask('reveal', { ...span, owner, position }).then(setShown, (error) =>
      setShown({ text: words(textOfError(error)), cut: false }),
    );
  const masked = field.bytes === null ? t('Show') : t('Show {count} bytes', { count: formatCount(field.bytes) });
  return (
    <>
      <Link
        tip={shown ? undefined : t('It may be private, so it is hidden until you click.')}
        onClick={() => (shown ? setShown(null) : void reveal())}
      >
        <Icon name={shown ? 'eye-closed' : 'eye'} /> {shown ? t('Hide') : masked}
      </Link>
      {shown && <pre tabIndex={0}>{shown.text}</pre>}
      {shown?.cut && <Note>{t('Only its beginning is shown.')}</Note>}
    </>
  );
}

/** A long key wraps after a dot or an underscore, not inside a word. */
const breakable = (key: string) => key.split(/(?<=[._])/).map((part) => [part, <wbr />]);

export function Fields({ fields, ...place }: Place & { fields: Capped<Field> }) {
  return (
    <>
      <dl class="fields">
        {fields.items.map((field, position) => (
          <>
            <dt>{breakable(words(field.key))}</dt>
            <dd>{field.value ?? <PrivateValue {...place} field={field} position={position} />}</dd>
          </>
        ))}
      </dl>
      <More list={fields} />
    </>
  );
}
