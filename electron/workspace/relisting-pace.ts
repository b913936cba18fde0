// Slows the listing of a list whose server announces a change after every listing.

/** An announcement this soon after a listing may have been caused by it. */
const ECHO_SPAN = 1000;
const FREE_ECHOES = 5;
const FIRST_DELAY = 250;
const LONGEST_DELAY = { changing: 1000, unchanged: 30_000 };

export class RelistingPace {
  private listedAt = -Infinity;
  private echoes = 0;
  private fruitless = 0;

  /** True once, when enough listings in a row have been announced for nothing. */
  get hasJustProvedIdle(): boolean {
    return this.fruitless === FREE_ECHOES && this.echoes >= FREE_ECHOES;
  }

  listed(changed: boolean): void {
    this.listedAt = performance.now();
    this.fruitless = changed || this.echoes === 0 ? 0 : this.fruitless + 1;
  }

  /** How long the listing for an announcement has to wait. */
  announced(whileListing: boolean): number {
    this.echoes = whileListing || performance.now() - this.listedAt < ECHO_SPAN ? this.echoes + 1 : 0;
    if (this.echoes <= FREE_ECHOES) return 0;
    const longest = LONGEST_DELAY[this.fruitless < FREE_ECHOES ? 'changing' : 'unchanged'];
    return Math.min(FIRST_DELAY * 2 ** (this.echoes - FREE_ECHOES - 1), longest);
  }
}
