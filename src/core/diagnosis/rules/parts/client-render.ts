import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { about } from '../../finding';
import { LONG_TASK_SNIPPET } from '../../missing/snippets';
import { medianOf } from '../../sample';
import { missingInside, type PartRule } from '../rule';

export const clientRender: PartRule = (input) => {
  const blocked = input.affected.filter((request) => request.longTaskMs);
  const ms = medianOf(blocked, (request) => request.longTaskMs);
  return {
    title: message('The page is slow to paint the first text'),
    place: message('rendering'),
    evidenceFor: [
      ms !== null &&
        about(
          blocked,
          phrase('render.long-tasks', 'Long tasks block the main thread for a median {ms} in {share} of these.', {
            ms,
            share: blocked.length / input.affected.length,
          }),
        ),
    ],
    missing: missingInside(
      input,
      message('What keeps the page busy'),
      ms === null
        ? phrase(
            'missing.long-tasks',
            'No long task is recorded, so script cannot be told from layout or a background tab.',
          )
        : phrase(
            'missing.render',
            'Long tasks do not name the script that ran. A performance profile on such a device does.',
          ),
      ms === null ? LONG_TASK_SNIPPET : undefined,
    ),
    experiment: {
      title: message('Plain text first'),
      vary: message(
        'Paint the first chunk as plain text, and defer Markdown, highlighting and re-rendering of the history.',
      ),
      hold: message('Hold fixed: device, browser and conversation length.'),
    },
    risk: phrase('risk.render', 'Text that is formatted later can shift on the page.'),
  };
};
