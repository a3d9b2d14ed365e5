import { Observable, type Observer, type Subscription } from 'rxjs';

/** Subscribes for as long as `owner` lasts. */
export function subscribeUpstream<Item>(
  source: Observable<Item>,
  owner: Subscription,
  observer: Observer<Item>,
): void {
  // Tying the two together before subscribing lets `take` stop a source that emits synchronously.
  new Observable<Item>((subscriber) => {
    owner.add(subscriber);
    return source.subscribe(subscriber);
  }).subscribe(observer);
}
