package io.github.concurrencylimiter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Carries a {@link CallContext} to another service in three headers, of HTTP, gRPC or a message.
 *
 * <ul>
 *   <li>{@code Limiter-Priority} is {@code low}, {@code normal} or {@code high}.
 *   <li>{@code Limiter-Tenant} is the {@linkplain #boundedTenant bounded} text of the tenant, percent-encoded as UTF-8.
 *   <li>{@code Limiter-Timeout} is the whole milliseconds that are left.
 * </ul>
 */
public final class CallContextHeaders {

    private static final String PRIORITY = "Limiter-Priority";
    private static final String TENANT = "Limiter-Tenant";
    private static final String TIMEOUT = "Limiter-Timeout";

    /** The names of the headers. */
    public static final List<String> NAMES = List.of(PRIORITY, TENANT, TIMEOUT);

    private static final int LONGEST_TENANT = 128;
    private static final Pattern MILLISECONDS = Pattern.compile("[0-9]{1,18}");
    private static final Pattern NOT_ENCODED = Pattern.compile("[^ -~]|%(?!\\p{XDigit}{2})");

    private CallContextHeaders() {}

    /** Gives the name and value of each header that the context has. Every value is printable ASCII. */
    public static void write(CallContext context, BiConsumer<String, String> header) {
        header.accept(PRIORITY, text(context.priority()));
        context.tenant()
                .map(tenant -> URLEncoder.encode(boundedTenant(tenant.toString()), UTF_8))
                .ifPresent(encoded -> header.accept(TENANT, encoded.replace("+", "%20")));
        context.timeLeft().ifPresent(left -> header.accept(TIMEOUT, Long.toString(left.toMillis())));
    }

    /**
     * The context with what the headers say. Their priority and tenant win, and the earlier deadline holds. A value that
     * does not parse is passed over. Read only the headers of a caller whom you trust.
     *
     * @param header gives the value for a name, or null
     */
    public static CallContext read(CallContext context, Function<String, @Nullable String> header) {
        CallContext read = context;
        String priority = stripped(header.apply(PRIORITY));
        for (Priority each : Priority.values()) {
            if (text(each).equalsIgnoreCase(priority)) {
                read = read.withPriority(each);
            }
        }
        String tenant = decoded(stripped(header.apply(TENANT)));
        if (tenant != null) {
            read = read.withTenant(boundedTenant(tenant));
        }
        String timeout = stripped(header.apply(TIMEOUT));
        return timeout != null && MILLISECONDS.matcher(timeout).matches()
                ? read.withTimeout(Duration.ofMillis(Long.parseLong(timeout)))
                : read;
    }

    /**
     * The tenant for a text that a caller may have chosen. It is stripped, and over 128 characters it is replaced by its
     * SHA-256 in hex. Null gives the empty tenant, which all such callers share.
     */
    public static String boundedTenant(@Nullable String text) {
        String tenant = text == null ? "" : text.strip();
        if (tenant.length() <= LONGEST_TENANT) {
            return tenant;
        }
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(tenant.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException("Every JVM has SHA-256", impossible);
        }
    }

    private static String text(Priority priority) {
        return priority.name().toLowerCase(Locale.ROOT);
    }

    private static @Nullable String stripped(@Nullable String value) {
        return value == null ? null : value.strip();
    }

    private static @Nullable String decoded(@Nullable String value) {
        if (value == null || NOT_ENCODED.matcher(value).find()) {
            return null;
        }
        String text = URLDecoder.decode(value.replace("+", "%2B"), UTF_8);
        // The decoder's mark for bytes that are not UTF-8.
        return text.indexOf('\uFFFD') < 0 ? text : null;
    }
}
