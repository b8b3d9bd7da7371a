package io.github.concurrencylimiter.internal.adaptive;

/**
 * Tells when refusals are too many to be noise. Each one adds to a count, and each accepted call takes a little off.
 *
 * <p>A backend may refuse a share of calls however few it is sent, as when one of its instances is down. A lower limit
 * does not cure this <em>background</em>, so more is tolerated while it lasts. It shows in what is still refused when
 * the limit can go no lower.
 */
final class RefusalTolerance {

    /** One or two refusals are noise, such as a restart behind a load balancer. A third is a pattern. */
    private static final double TOLERATED_REFUSALS = 2;
    /** Ten accepted calls make up for one refusal, so a steady trickle of refusals does not add up. */
    private static final double FORGIVEN_BY_ACCEPTED_CALL = 0.1;

    /** Times the background's share, this keeps chance from passing the tolerance more than once in many rounds. */
    private static final double TOLERATED_FOR_BACKGROUND = 60;
    /** Times the background's share, this lets accepted calls make up for it several times over. */
    private static final double FORGIVEN_FOR_BACKGROUND = 4;
    /** A backend that refuses more than this is in trouble, and is better left in peace. */
    private static final double LARGEST_BACKGROUND = 0.3;
    /** The recent share remembers about this many calls, which measures one of 10% to within a sixth. */
    private static final int MEMORY_CALLS = 200;
    /** The recent share can fall to half of the background by chance. Any lower, and the backend has mended. */
    private static final double ROOM_FOR_CHANCE = 2;

    private double count;
    private double recentShare;
    private double background;

    void onRefused(boolean atFloor) {
        count++;
        recentShare += (1 - recentShare) / MEMORY_CALLS;
        if (atFloor) {
            background = Math.min(LARGEST_BACKGROUND, recentShare);
        }
    }

    void onAccepted() {
        recentShare -= recentShare / MEMORY_CALLS;
        background = Math.min(background, ROOM_FOR_CHANCE * recentShare);
        count = Math.max(0, count - Math.max(FORGIVEN_BY_ACCEPTED_CALL, FORGIVEN_FOR_BACKGROUND * background));
    }

    boolean isExceeded() {
        return count > TOLERATED_REFUSALS + TOLERATED_FOR_BACKGROUND * background;
    }

    /** Whether cuts leave so many refusals that the limit should hurry to its floor, where a background would show. */
    boolean mayBeBackground() {
        return recentShare - background > LARGEST_BACKGROUND / 2;
    }

    /** Whether accepted calls have made up for every refusal. */
    boolean isClear() {
        return count == 0;
    }

    void clear() {
        count = 0;
    }
}
