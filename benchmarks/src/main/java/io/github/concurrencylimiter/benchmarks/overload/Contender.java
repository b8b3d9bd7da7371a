package io.github.concurrencylimiter.benchmarks.overload;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.limit.AIMDLimit;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limit.WindowedLimit;
import org.jspecify.annotations.Nullable;

/** A way to choose the limit. All have the same ceiling, gate and queue; Netflix's keep their other defaults. */
enum Contender {
    ADAPTIVE("adaptive"),
    /** One permit for each server, set anew at the instant when the backend changes. */
    IDEAL("ideal fixed"),
    /** The ideal limit of the first phase, never changed. */
    STALE("stale fixed"),
    VEGAS("Vegas"),
    WINDOWED_VEGAS("Vegas, 1 s window"),
    GRADIENT2("Gradient2"),
    AIMD("AIMD");

    static final int CEILING = 200;

    final String label;

    Contender(String label) {
        this.label = label;
    }

    /** Null for the contenders that are not Netflix's. */
    @Nullable
    Limit newNetflixLimit() {
        return switch (this) {
            case ADAPTIVE, IDEAL, STALE -> null;
            case VEGAS -> vegas();
            case WINDOWED_VEGAS -> WindowedLimit.newBuilder().build(vegas());
            case GRADIENT2 ->
                Gradient2Limit.newBuilder().maxConcurrency(CEILING).build();
            case AIMD -> AIMDLimit.newBuilder().maxLimit(CEILING).build();
        };
    }

    private static Limit vegas() {
        return VegasLimit.newBuilder().maxConcurrency(CEILING).build();
    }
}
