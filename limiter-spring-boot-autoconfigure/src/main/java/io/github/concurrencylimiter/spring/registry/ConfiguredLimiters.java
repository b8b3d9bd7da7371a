package io.github.concurrencylimiter.spring.registry;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.settings.Builders;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Scope;
import io.github.concurrencylimiter.spring.settings.LimiterNames;
import java.util.Objects;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;

/** Builds the limiters that the settings describe. */
public final class ConfiguredLimiters {

    private ConfiguredLimiters() {}

    /** Adds a limiter for each instance. The stores are asked for only if one has cluster scope. */
    public static void addTo(
            LimiterCatalog catalog,
            ConcurrencyLimiterProperties properties,
            ObjectProvider<ClusterStores> stores,
            BeanFactory beans) {
        properties.instances().forEach((name, instance) -> {
            ConcurrencyLimiter.Builder builder = Builders.limiter(name, instance);
            if (instance.keyShare() != null) {
                String setting = "concurrency-limiter.instances." + LimiterNames.asKey(name) + ".key-share";
                builder.keyShare(new KeyShareExpression(setting, instance.keyShare(), beans));
            }
            boolean showsKeys = Objects.equals(instance.showKeys(), true);
            if (instance.scope() == Scope.CLUSTER) {
                ClusterStores cluster = stores.getIfAvailable(() -> {
                    throw noRedis(name);
                });
                int outage = Objects.requireNonNullElse(instance.outageMaxConcurrent(), 0);
                catalog.addConfigured(
                        builder.permitStore(cluster.storeFor(name, outage)).build(), cluster, showsKeys);
            } else {
                catalog.addConfigured(builder.build(), null, showsKeys);
            }
        });
    }

    private static LimiterSetupException noRedis(String name) {
        return new LimiterSetupException(
                "The limiter '" + name + "' has scope: cluster, but the Redis module is not on the class path.",
                "Add the dependency io.github.concurrencylimiter:limiter-redis, or set concurrency-limiter.instances."
                        + LimiterNames.asKey(name) + ".scope to local.");
    }
}
