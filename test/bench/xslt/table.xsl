<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html"/>
  <xsl:template match="/">
    <html><body>
      <h1>Books: <xsl:value-of select="count(catalog/book)"/></h1>
      <table><xsl:apply-templates select="catalog/book"/></table>
    </body></html>
  </xsl:template>
  <xsl:template match="book">
    <tr id="b{@id}">
      <td><xsl:value-of select="title"/></td>
      <td><xsl:value-of select="author"/></td>
      <xsl:choose>
        <xsl:when test="price &gt; 15"><td class="dear"><xsl:value-of select="price"/></td></xsl:when>
        <xsl:otherwise><td><xsl:value-of select="price"/></td></xsl:otherwise>
      </xsl:choose>
    </tr>
  </xsl:template>
</xsl:stylesheet>
