import { UsageError } from '../../errors.js';
import { checked, checkedArgument, text } from '../../options.js';
import { type BackupResult, backUp } from '../../store/health/backup.js';
import type { WaitOptions } from '../../store/sqlite/waiting.js';
import { databasePath, type Settings, WAIT } from '../source/settings.js';

export function backUpDatabase(settings: Settings, file: string, given?: WaitOptions): Promise<BackupResult> {
  if (['', '-', ':memory:'].includes(checkedArgument(text, file, 'file').trim()))
    throw new UsageError(`A backup is written to a file, such as /backup/logs.db, not to "${file}".`);
  return backUp(databasePath(settings), file, checked(WAIT, given));
}
