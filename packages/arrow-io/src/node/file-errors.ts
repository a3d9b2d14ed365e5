import { MongeflowError } from '@mongeflow/base';

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file or directory',
  ENOTDIR: 'part of its path is not a directory',
  EISDIR: 'it is a directory, not a file; name a file in it',
  EACCES: 'permission is denied',
  ENOSPC: 'the disk is full',
};

export function fileError(action: 'read' | 'write', name: string, cause: unknown): MongeflowError {
  if (cause instanceof MongeflowError) return cause;
  const { code = '', message } = cause as Partial<NodeJS.ErrnoException>;
  return new MongeflowError(
    action === 'read' ? 'unreadable-file' : 'unwritable-file',
    `cannot ${action} ${name}: ${REASONS[code] ?? message}`,
    { cause },
  );
}
