package io.github.concurrencylimiter.sample.demo;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.sample.Work;
import io.github.concurrencylimiter.sample.shop.ShopService;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/**
 * Sends a burst's calls to the shop as real requests, since only its route gives a request a priority. Each request names
 * its call, so that the page can follow the work and stop it.
 */
@RestController
class ShopRequests {

    private static final class Sent {
        final Work work;
        volatile @Nullable CallRejectedException rejected;

        Sent(Work work) {
            this.work = work;
        }
    }

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Map<UUID, Sent> underWay = new ConcurrentHashMap<>();
    private final ShopService shop;
    private final Environment environment;

    ShopRequests(ShopService shop, Environment environment) {
        this.shop = shop;
        this.environment = environment;
    }

    Target browsing() {
        return Target.withoutFallback("database", work -> send("/products", work));
    }

    Target checkouts() {
        return Target.withoutFallback("database", work -> send("/checkout", work));
    }

    private void send(String route, Work work) throws InterruptedException {
        UUID id = UUID.randomUUID();
        Sent sent = new Sent(work);
        URI uri = URI.create(environment.resolvePlaceholders(
                "http://127.0.0.1:${local.server.port}${server.servlet.context-path:}" + route + "/demo/" + id));
        var request = HttpRequest.newBuilder(uri).POST(HttpRequest.BodyPublishers.noBody());
        underWay.put(id, sent);
        try {
            int status = http.send(request.build(), BodyHandlers.discarding()).statusCode();
            CallRejectedException rejected = sent.rejected;
            if (rejected != null) {
                throw rejected;
            }
            if (status != HttpStatus.OK.value()) {
                throw new IllegalStateException(route + " answered " + status);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            underWay.remove(id);
        }
    }

    @PostMapping("/products/demo/{id}")
    void browse(@PathVariable UUID id) throws InterruptedException {
        serve(id, shop::browse);
    }

    @PostMapping("/checkout/demo/{id}")
    void checkOut(@PathVariable UUID id) throws InterruptedException {
        serve(id, shop::checkOut);
    }

    private void serve(UUID id, Target.InvocationWithoutFallback method) throws InterruptedException {
        Sent sent = underWay.get(id);
        if (sent == null) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND, "No such call of a burst is under way.");
        }
        try {
            method.invoke(sent.work);
        } catch (CallRejectedException e) {
            sent.rejected = e;
            throw e;
        }
    }
}
