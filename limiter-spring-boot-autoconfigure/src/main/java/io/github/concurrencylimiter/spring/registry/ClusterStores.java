package io.github.concurrencylimiter.spring.registry;

import io.github.concurrencylimiter.spi.PermitStore;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.settings.LimiterNames;

/**
 * Where limiters with {@code scope: cluster} keep their permits. There is such a bean exactly when the Redis module is
 * on the class path. It is asked for only if some limiter has that scope.
 */
public interface ClusterStores {

    /**
     * Makes the store for one limiter.
     *
     * @param limiterName as this application spells it. Another JVM may spell it otherwise, so whatever they share must
     *     use the {@linkplain LimiterNames#canonical canonical form}.
     * @param outageMaxConcurrent how many calls this JVM admits while Redis cannot be reached
     * @throws LimiterSetupException if the settings do not say how to reach Redis
     */
    PermitStore storeFor(String limiterName, int outageMaxConcurrent);

    /** Whether Redis answered when this limiter last asked. This does not block. */
    boolean isReachable(String limiterName);

    /** How often Redis turned out not to have the lease of this limiter's running call. This does not block. */
    long lostLeases(String limiterName);
}
