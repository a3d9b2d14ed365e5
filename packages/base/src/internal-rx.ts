// For the other mongeflow packages of the same version. Not a public interface.
export { consume } from './rx/consume.js';
export { pull } from './rx/pull.js';
export { stage } from './rx/stage.js';
export { subscribeUpstream } from './rx/subscribe-upstream.js';
export { type Split, track, type Tracked, type Tracker } from './rx/track.js';
