package io.github.concurrencylimiter.spring.client;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import io.github.concurrencylimiter.spring.registry.LimitedMethodIndex;
import io.github.concurrencylimiter.spring.registry.LimitedMethodIndex.LimitedMethod;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;

/** Checks {@code clients} as the application starts, whether or not a request has been made by then. */
record ClientChecks(
        ConcurrencyLimiterProperties properties,
        ClientTable table,
        BootBuilders builders,
        ObjectProvider<LimitedMethodIndex> methods,
        StartupMistakes warnings)
        implements SmartInitializingSingleton {

    @Override
    public void afterSingletonsInstantiated() {
        if (table.isEmpty()) {
            return;
        }
        if (!builders.anyPresent()) {
            throw new LimiterSetupException(
                    "concurrency-limiter.clients would limit nothing: it applies to the clients that Boot's builders"
                            + " make, and the application has no such builder.",
                    "On Boot 4, add spring-boot-starter-restclient or spring-boot-starter-webclient; on Boot 3,"
                            + " spring-web. Then make the client from the injected RestClient.Builder,"
                            + " RestTemplateBuilder or WebClient.Builder.");
        }
        List<LimitedMethod> limited =
                methods.stream().flatMap(index -> index.all().stream()).toList();
        for (ClientTable.Entry entry : table.entries()) {
            limited.stream()
                    .filter(method -> method.limiter().equals(entry.limiter()))
                    .forEach(method -> checkSharing(entry, method));
        }
    }

    /** Only a blocking method can lend its permit, and that permit knows neither the request's host nor its answer. */
    private void checkSharing(ClientTable.Entry entry, LimitedMethod method) {
        String both = "The limiter '" + entry.limiter().name() + "' is used by both " + entry.setting() + " and "
                + method.description();
        String action = "Give the method a limiter of its own, or leave the limit to the client alone.";
        if (!method.blocking()) {
            warnings.refuseIfStrict(
                    both + ", which is asynchronous. Such a request from that method needs a second permit, so the"
                            + " method can wait for itself.",
                    action);
        } else if (entry.limit().perHost()) {
            warnings.refuseIfStrict(
                    both + ". Such a request from that method uses the method's permit, so per-host does not count it.",
                    action);
        } else if (isAdaptive(entry)) {
            warnings.refuseIfStrict(
                    both + ". Such a request from that method uses the method's permit, so the adaptive limit does"
                            + " not learn from an answer of 429 or 503.",
                    action);
        }
    }

    private boolean isAdaptive(ClientTable.Entry entry) {
        var settings = properties.instances().get(entry.limiter().name());
        return settings != null && Boolean.TRUE.equals(settings.adaptive());
    }
}
