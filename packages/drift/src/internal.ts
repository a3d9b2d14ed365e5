// For the other mongeflow packages of the same version. Not a public interface.
export { fingerprint, type Format, seal, unseal } from './saving/envelope.js';
export { calibrationNotices } from './stream/calibration-notices.js';
export { referenceIdOf } from './stream/model.js';
export { completeSettings, requireSameSettings } from './stream/settings.js';
export { openIncidentKeys, streamKinds } from './saving/saved-run.js';
export { isoTime, type WithIsoTime, withIsoTime } from './iso-time.js';
