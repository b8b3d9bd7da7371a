package io.github.concurrencylimiter.spring.registry;

import io.github.concurrencylimiter.spring.LimiterRegistry;
import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import io.github.concurrencylimiter.spring.settings.LimiterNames;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;

/**
 * Warns of a share per key on a limiter whose routes, methods and clients all lack a key. It keeps silent wherever the
 * application's own code may call {@code forKey}: on a limiter bean, and if a bean of the application has the registry.
 */
public final class UnusedShares implements SmartInitializingSingleton {

    private record Use(String limiter, String description, boolean hasKey) {}

    private final ConcurrencyLimiterProperties properties;
    private final ConfigurableListableBeanFactory beans;
    private final StartupMistakes warnings;

    /** Makes the check for one application context. */
    public UnusedShares(
            ConcurrencyLimiterProperties properties, ConfigurableListableBeanFactory beans, StartupMistakes warnings) {
        this.properties = properties;
        this.beans = beans;
        this.warnings = warnings;
    }

    @Override
    public void afterSingletonsInstantiated() {
        if (!properties.enabled() || codeMayUseKeys()) {
            return;
        }
        Map<String, List<Use>> uses =
                uses().stream().collect(Collectors.groupingBy(use -> LimiterNames.canonical(use.limiter())));
        properties.instances().forEach((name, instance) -> {
            List<Use> own = uses.getOrDefault(LimiterNames.canonical(name), List.of());
            if (hasOwnShare(instance) && !own.isEmpty() && own.stream().noneMatch(Use::hasKey)) {
                String setting =
                        "concurrency-limiter.instances." + LimiterNames.asKey(name) + ".max-concurrent-per-key";
                warnings.refuseIfStrict(
                        setting + " has no effect: " + own.get(0).description()
                                + " uses the limiter without a key, and nothing else gives it one.",
                        "Set key on the route or the annotation, or per-host on the client, or remove " + setting
                                + ".");
            }
        });
    }

    /** A share in the defaults is meant for those limiters that have keys. */
    private boolean hasOwnShare(ConcurrencyLimiterProperties.Instance instance) {
        Integer share = instance.maxConcurrentPerKey();
        return share != null && !share.equals(properties.defaults().maxConcurrentPerKey());
    }

    /** A lazy bean has not yet asked for what it needs. */
    private boolean codeMayUseKeys() {
        return beans.getBean(Environment.class).getProperty("spring.main.lazy-initialization", Boolean.class, false)
                || Arrays.stream(beans.getBeanNamesForType(LimiterRegistry.class, true, false))
                        .flatMap(registry -> Arrays.stream(beans.getDependentBeans(registry)))
                        .anyMatch(dependent -> !isOurs(dependent));
    }

    /** Our beans share a prefix, but so does an application's {@code ConcurrencyLimiterConfig}. */
    private boolean isOurs(String bean) {
        Class<?> type = bean.startsWith("concurrencyLimiter") && beans.containsBean(bean) ? beans.getType(bean) : null;
        return type != null && type.getName().startsWith(LimiterRegistry.class.getPackageName() + ".");
    }

    private List<Use> uses() {
        List<Use> uses = new ArrayList<>();
        for (var route : properties.web().routes()) {
            uses.add(new Use(route.limiter(), "the route " + route.path(), route.key() != null));
        }
        for (var client : properties.clients()) {
            uses.add(new Use(client.limiter(), "an entry of concurrency-limiter.clients", client.perHost()));
        }
        beans.getBeanProvider(LimitedMethodIndex.class).stream()
                .flatMap(index -> index.all().stream())
                .forEach(method -> uses.add(new Use(method.limiter().name(), method.description(), method.hasKey())));
        return uses;
    }
}
