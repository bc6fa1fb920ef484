interface Rect {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** Where a frame's viewport lies in the top document. */
interface Frame {
  x: number;
  y: number;
  zoom: number;
  clip: Rect;
}

interface Patience {
  /** A timer set for this many milliseconds or more is not waited for. */
  maxDelay: number;
  patience: number;
  skipAnimations: boolean;
}

interface Framing {
  crop: "viewport" | "page" | "demo" | "element";
  /** The selected element, in the viewport. */
  rect: Rect | null;
  isDemo: boolean;
  scale: number;
  maxHeight: number;
}

interface Activity {
  nextFrame(): Promise<unknown>;
  /** A count that grows whenever the DOM changes. */
  mutations(): number;
  /** What the page is still waiting for, if anything. */
  pending(maxDelay: number): string | null;
  /** Jump transitions and finite animations to their end. Gives how many there were. */
  finishAnimations(): number;
  /** Move animations on, while the page's own clock stands still. */
  advanceAnimations(ms: number): void;
  settle(patience: Patience): Promise<string | null>;
  /** Make lazy content load, down to `maxHeight`. */
  revealAll(maxHeight: number): Promise<void>;
}

interface Window {
  __visionq: Activity;
  navigation?: {
    addEventListener(type: "navigate", listener: (event: { destination: { sameDocument: boolean } }) => void): void;
  };
}
