import { Observable, type Observer, type Subscription } from 'rxjs';
import { type Gate, withinGate } from '../gate.js';

/** Subscribes within `gate`, for as long as `owner` lasts. */
export function subscribeUpstream<Item>(
  source: Observable<Item>,
  gate: Gate | undefined,
  owner: Subscription,
  observer: Observer<Item>,
): void {
  // Tying the two together before subscribing lets `take` stop a source that emits synchronously.
  new Observable<Item>((subscriber) => {
    owner.add(subscriber);
    return withinGate(gate, () => source.subscribe(subscriber));
  }).subscribe(observer);
}
