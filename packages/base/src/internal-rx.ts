// For the other mongeflow packages of the same version. Not a public interface.
export { pull } from './rx/pull.js';
export { track, type Tracked, type Tracker } from './rx/track.js';
